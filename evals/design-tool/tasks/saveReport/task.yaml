kind: effects
purpose: >
  Downloads the text at http://{{host}}/reports/<month>.csv, saves it unchanged as
  reports/<month>.csv in the workspace, replacing any earlier copy, and returns the number of its
  lines that are not empty, less one for the heading. If the server does not answer 200, it throws
  and changes no file.
request: "{ month: string }"
cases:
  - request: { month: 2025-01 }
    server: { GET /reports/2025-01.csv: { body: "day,sales\n1,5\n2,8\n" } }
    writes: { reports/2025-01.csv: "day,sales\n1,5\n2,8\n" }
    expected: 2
  - request: { month: 2025-02 }
    files: { reports/2025-02.csv: old }
    server: { GET /reports/2025-02.csv: { body: "city\n\nZürich" } }
    writes: { reports/2025-02.csv: "city\n\nZürich" }
    expected: 1
  - request: { month: 2025-03 }
    files: { reports/2025-03.csv: old }
    server: { GET /reports/2025-03.csv: { status: 502, body: Bad gateway } }
