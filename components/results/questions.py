"""Step 5's five tabs. Only the open one's regions are drawn."""

from typing import Any

from dash import html

from components.frame import controls
from components.frame.regions import FIRST, View, region
from components.modelling.choosing import show

OUTLOOK, WHY, ACCURACY, LATEST, SARIMA = "outlook", "why", "accuracy", "latest", "sarima"
QUESTIONS = {
    OUTLOOK: "What will happen?",
    WHY: "Why?",
    ACCURACY: "How good is it?",
    LATEST: "Was it as expected?",
    SARIMA: "Is my SARIMA sound?",
}


def link(label: str, question: str) -> html.Button:
    return controls.link(label, show, "question", question)


@region(FIRST)
def tabs(view: View) -> Any:
    return controls.tabs("Questions", QUESTIONS, view.screen.question, show, "question")
