"""Step 5's five tabs. Only the open one's regions are drawn."""

from typing import Any

from dash import html

from components.frame import controls
from components.frame.actions import action
from components.frame.regions import Regions, View
from components.tab import Tab

OUTLOOK, WHY, ACCURACY, LATEST, SARIMA = "outlook", "why", "accuracy", "latest", "sarima"
QUESTIONS = {
    OUTLOOK: "What will happen?",
    WHY: "Why?",
    ACCURACY: "How good is it?",
    LATEST: "Was it as expected?",
    SARIMA: "Is my SARIMA sound?",
}


def regions_for(question: str, prefix: str) -> Regions:
    return Regions(prefix, is_shown=lambda screen: screen.question == question)


@action
def open_question(tab: Tab, question: str) -> None:
    tab.screen.question = question


def link(label: str, question: str) -> html.Button:
    return controls.button(label, open_question, question, look="link")


def tabs(view: View) -> Any:
    members = [
        controls.button(
            label,
            open_question,
            name,
            look="tab",
            role="tab",
            **controls.aria(selected=str(name == view.screen.question).lower()),
        )
        for name, label in QUESTIONS.items()
    ]
    return html.Div(members, className="tabs", role="tablist", **controls.aria(label="Questions"))
