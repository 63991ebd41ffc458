"""A leaderboard as a plain table, for paper."""

from ..document.exhibits import Board, Head, Table, TableCell, TableRow


def board_table(board: Board) -> tuple[Table, set[int]]:
    """With the places of the rows that start a tier."""
    heads = [Head("Rank", True), Head(board.column), Head("Rank range", True)]
    for place, head in enumerate(board.heads):
        hints = ["lower is better"] * (head.better == "lower")
        hints += ["log scale"] * bool(board.axis and board.axis.log and not place)
        heads.append(head._replace(name=", ".join([head.name, *hints])))
    rows = []
    for row in board.rows:
        rank, low, high = row.ranks or ("–", "", "")
        span = TableCell([f"{low}–{high}" if low != high else str(low)], "number")
        rows.append(TableRow([TableCell([str(rank)], "number"), TableCell([row.name], "head"), span, *row.scores]))
    ranked = [row for row in board.rows if row.ranks]
    tiers = {place for place in range(1, len(ranked)) if ranked[place].tier != ranked[place - 1].tier}
    return Table(heads, rows, title=board.title), tiers
