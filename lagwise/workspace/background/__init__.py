"""Work that goes on between clicks."""
