kind: effects
purpose: >
  Raises one part of the top-level "version" (MAJOR.MINOR.PATCH) in the workspace's package.json,
  sets the parts after it to 0, and returns the new version as a string. Every other character of
  the file stays as it is. Throws if the file is missing.
request: '{ part: "major" | "minor" | "patch" }'
cases:
  - request: { part: patch }
    files: { package.json: "{\n  \"version\": \"1.2.9\"\n}\n" }
    writes: { package.json: "{\n  \"version\": \"1.2.10\"\n}\n" }
    expected: 1.2.10
  - request: { part: minor }
    files: { package.json: "{\r\n\t\"version\" : \"0.9.3\"\r\n}" }
    writes: { package.json: "{\r\n\t\"version\" : \"0.10.0\"\r\n}" }
    expected: 0.10.0
  - request: { part: major }
    files: { package.json: '{"tool":{"version":"1.4.2"},"version":"1.4.2"}' }
    writes: { package.json: '{"tool":{"version":"1.4.2"},"version":"2.0.0"}' }
    expected: 2.0.0
  - { request: { part: patch } }
