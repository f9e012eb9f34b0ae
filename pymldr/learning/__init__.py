"""What the learners, splitters and samplers share. None of it is public."""
