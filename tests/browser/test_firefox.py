"""The main walk in the system's Firefox, by Marionette: Playwright needs a build of its own."""

import shutil

import pytest
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.browser.driver import PATIENCE_MS, ROOT, UNTIL_SETTLED

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.fixture
def firefox(tmp_path):
    if not FIREFOX:
        pytest.skip("there is no Firefox on the PATH")
    prefs = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    log = str(tmp_path / "gecko.log")
    client = Marionette(bin=FIREFOX, port=0, headless=True, gecko_log=log, prefs=prefs)
    try:
        client.start_session({"strictFileInteractability": False})  # the picker is hidden
        client.timeout.script = PATIENCE_MS / 1000
        client.set_window_rect(width=1440, height=1000)
        yield client
    finally:
        client.cleanup()


def test_from_a_file_to_a_downloaded_forecast(firefox, server, tmp_path):
    def settled_text():
        firefox.execute_script(f"return ({UNTIL_SETTLED})({PATIENCE_MS})", sandbox=None)
        return firefox.find_element(By.TAG_NAME, "main").text

    def click(label):
        firefox.find_element(By.XPATH, f"(//a|//button)[starts-with(., '{label}')]").click()
        return settled_text()

    firefox.navigate(server.address)
    settled_text()
    firefox.find_element(By.ID, "picker").send_keys(str(ROOT / "data" / "UK gas.csv"))
    assert "108 quarters from 1960 Q1" in settled_text()
    for heading in ("Make it stationary", "Read the correlations", "Leaderboard", "Year on year"):
        assert heading in click("Next")

    horizon = firefox.find_element(By.CSS_SELECTOR, "[data-region=forecast-horizon] input")
    horizon.send_keys(Keys.END + Keys.BACK_SPACE + "5" + Keys.ENTER)
    assert "Total over 5 quarters" in settled_text()
    assert "Yearly season" in click("Why?")
    assert "Seasonal naive" in click("How good is it?")
    assert "Ljung-Box" in click("Is my SARIMA sound?")
    assert firefox.find_elements(
        By.CSS_SELECTOR, "[data-region=model_checks-fit] .scatterlayer path"
    )

    click("Forecast as CSV")
    saved = tmp_path / "UK-gas-forecast.csv"
    Wait(firefox, 20).until(lambda _: saved.exists() and saved.stat().st_size)
    assert saved.read_text().splitlines()[5].startswith("1988-01-01,")
