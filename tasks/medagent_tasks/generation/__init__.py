"""Make a fresh, balanced suite from any EHR. `suite.generate` is the way in."""
