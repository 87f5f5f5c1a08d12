"""Saved analyses of earlier format versions, brought up to the current one."""

from typing import Any

_RENAMED_IN_2 = {"family": "preprocessing", "across_families": "across_preprocessing"}


def _renamed(value: Any) -> Any:
    if isinstance(value, dict):
        return {_RENAMED_IN_2.get(key, key): _renamed(item) for key, item in value.items()}
    return [_renamed(item) for item in value] if isinstance(value, list) else value


def migrated(file: dict[str, Any]) -> dict[str, Any]:
    if file.get("version") == 1:
        file = {**_renamed(file), "version": 2}
        if isinstance(analysis := file.get("analysis"), dict):
            # The user's SARIMA keeps its terms and its data, and gains no term that is found.
            is_recommended = analysis.pop("recommended", False)
            analysis["forecaster"] = "Recommended" if is_recommended else "Your model"
            analysis |= dict.fromkeys(
                ("own_calendar", "own_shocks", "all_history"), not is_recommended
            )
    return file
