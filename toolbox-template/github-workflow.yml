name: Toolkiln

on: [push, pull_request]

permissions:
  contents: read

jobs:
  toolbox:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v6
        with:
          node-version: 24

      # Toolkiln and the tools' packages, from the toolbox's package.json and those above it.
      # Commit the lockfiles: a bundle verifies only with the versions that built it.
      - name: Install
        run: |
          cd {{dir}}
          while true; do
            if [ -f package-lock.json ]; then npm ci; elif [ -f package.json ]; then npm install; fi
            if [ -e .git ] || [ "$PWD" = / ]; then break; fi
            cd ..
          done

      - name: Verify that each bundle was built from its impl.ts and _shared/
        run: |
          cd {{dir}}
          npx --no -- toolkiln verify --shared --dir .

      # Nothing is approved here, and a case that would really act is skipped.
      - name: Run the cases
        run: |
          cd {{dir}}
          npx --no -- toolkiln test --all --sealed --dir .
