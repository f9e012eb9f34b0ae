"""AutoEnsemble: a search over the learners, encoders and samplers of the other parts."""
