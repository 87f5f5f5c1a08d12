"""What every page is built from: the shell, regions, actions, controls, cards and charts."""
