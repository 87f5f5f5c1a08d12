"""The planner's arithmetic: the archive and its accuracy, driver plans, budgets and orders."""
