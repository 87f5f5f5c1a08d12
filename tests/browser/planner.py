"""A user of the planning grid."""

import pandas as pd


def forecast_all(user, path, *answers):
    user.upload(path).page.get_by_role("button", name="Or forecast them all").click()
    for answer in answers:
        user.page.get_by_role("button", name=answer).first.click()
    user.page.wait_for_url("**/series")
    return finished(user)


def finished(user):
    """A table may take longer than a page is given to settle."""
    user.page.locator("button:enabled", has_text="Workbook").first.wait_for(timeout=900_000)
    return user.settle()


def rows(user):
    """The cells of the rows that are in view, by name: the tree's, and then the lines."""
    user.page.locator("#planning-grid .name").first.wait_for()  # the grid's script loads late
    user.page.wait_for_timeout(400)
    return user.page.evaluate(
        """() => {
        const found = {};
        for (const cell of document.querySelectorAll("#planning-grid .ag-cell")) {
            const part = cell.querySelector("input, .name") ?? cell;
            const row = (found[cell.parentElement.getAttribute("row-id")] ??= {});
            row[cell.getAttribute("col-id")] = part.value ?? part.textContent;
        }
        return Object.entries(found).filter(([id]) => id !== "heading").map(([_, row]) => row);
    }"""
    )


def names(user):
    return [row["name"] for row in rows(user) if row.get("wape")]


def line(user, name):
    return next(row for row in reversed(rows(user)) if row["name"] == name)


def number(text):
    return float(text.replace(",", "").replace("−", "-").rstrip("%"))


def choose(user, name):
    user.page.locator("#planning-grid .name").get_by_text(name, exact=True).first.click()
    return user.settle()


def cell(user, label):
    return user.page.locator("#planning-grid").get_by_label(label, exact=True)


def enter(user, label, text):
    cell(user, label).fill(str(text))
    cell(user, label).press("Enter")
    return user.settle()


def paste(user, label, text):
    cell(user, label).evaluate(
        """(input, text) => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", text);
        input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }""",
        text,
    )
    return user.settle()


def table(user, name, folder):
    return pd.read_csv(user.download(name, folder), dtype={"store": str, "brand": str})
