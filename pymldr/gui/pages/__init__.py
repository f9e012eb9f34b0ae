"""Each page draws its part of a tab's desk, and passes on what the user does."""
