"""The functions for one series and for backtests, as a notebook or a script calls them."""
