"""What a column holds: a number, a category, a date, free text or an identifier. It is decided here alone."""
