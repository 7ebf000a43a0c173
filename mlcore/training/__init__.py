"""From gold to a model version: holding out, fitting, and assessing the twin."""
