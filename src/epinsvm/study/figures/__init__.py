"""The figures. They read results and never refit the study's models."""
