title: A copied session
tables:
  sessions: {from: logs/*.jsonl, reader: claude-code}
  total: {sql: select sum(input) as tokens from sessions}
  plain: {from: plain.csv}
results:
  tokens: {value: tokens, table: total}
  level: {summary: x, table: plain}
