"""What the pages edit and show. Nothing here knows Shiny or a browser."""
