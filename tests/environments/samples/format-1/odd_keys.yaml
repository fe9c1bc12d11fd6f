# An impossible offset from UTC, and a key for reading a file in a table that has none, were let through.
duration: 4
tables: {t: {rows: [[0, 1], [4, 9]], decimal: ","}}
equations: {y: t(time)}
output: {start: "2024-01-31 08:00+25:00"}
