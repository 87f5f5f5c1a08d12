"""Learning from a whole table at once: effects shared by groups, and boosted trees."""
