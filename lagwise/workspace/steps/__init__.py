"""Steps 1 to 4 of one series: what is in it, and the SARIMA that it calls for."""
