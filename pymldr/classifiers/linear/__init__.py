"""Linear models for text and many labels: one for each label, flat or along a tree of labels."""
