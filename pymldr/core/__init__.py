"""The stored data and what is computed from it. Nothing here knows about files, plots or learners."""
