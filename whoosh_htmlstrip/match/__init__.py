"""What finding and marking share: the clauses of a typed query, and the one phrase matcher."""
