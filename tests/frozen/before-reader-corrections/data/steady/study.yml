title: No number moves
tables:
  sessions: {from: logs/*.jsonl, reader: claude-code}
  alone: {from: alone.jsonl, reader: claude-code}
results:
  tokens: {value: input, table: alone}
