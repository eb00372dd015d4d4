"""The scenes of the `extended` and `safety` cohorts. What a scene calls for is for a task's rule to say."""
