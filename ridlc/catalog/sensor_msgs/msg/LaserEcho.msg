float32[] echoes  # every return of one beam
