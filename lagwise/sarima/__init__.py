"""SARIMA models: specifying, fitting, searching and checking them."""
