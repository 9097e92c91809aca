"""Tables, figures and the page. They read results and never refit the study's models."""
