kind: pure
purpose: >
  Finds the free time between `from` and `to` on one day, and returns each whole free stretch of at
  least `minutes` (1 or more) as { start, end }, earliest first. Times are HH:MM. Meetings come in
  any order, may overlap, and may lie partly or wholly outside those hours.
request: "{ from: string; to: string; minutes: number; meetings: { start: string; end: string }[] }"
cases:
  - request: { from: "09:00", to: "17:00", minutes: 30, meetings: [] }
    expected: [{ start: "09:00", end: "17:00" }]
  - request:
      from: "09:00"
      to: "12:00"
      minutes: 30
      meetings: [{ start: "10:30", end: "11:45" }, { start: "08:00", end: "10:00" }]
    expected: [{ start: "10:00", end: "10:30" }]
  - request:
      from: "09:00"
      to: "13:00"
      minutes: 15
      meetings: [{ start: "09:30", end: "12:00" }, { start: "10:00", end: "10:30" }]
    expected: [{ start: "09:00", end: "09:30" }, { start: "12:00", end: "13:00" }]
  - request:
      { from: "09:00", to: "10:00", minutes: 5, meetings: [{ start: "18:00", end: "19:00" }] }
    expected: [{ start: "09:00", end: "10:00" }]
