"""Holidays, feasts that move, trading days and dates that recur."""
