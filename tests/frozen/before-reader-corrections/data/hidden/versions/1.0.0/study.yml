title: A private session
tables:
  sessions: {from: logs/*.jsonl, reader: claude-code, publish: false}
  total: {sql: select sum(input + side_input) as tokens from sessions, publish: true}
results:
  tokens: {value: tokens, table: total}
