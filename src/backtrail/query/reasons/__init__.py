"""Candidate reasons for a change, quoted from the prose around it. All of this is inferred, not observed."""
