# A GitHub Actions workflow for a CMake project: copy it to .github/workflows/.
# It fails where a directive is refused or a rewrite changes behaviour, and shows refusals in the
# pull request. It expects the package that `./dev package` builds at tools/loopwright.deb.
name: loopwright
on: [push, pull_request]
permissions:
  contents: read
  security-events: write
jobs:
  check:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y cmake g++ git ninja-build
      - uses: actions/checkout@v4
      - run: apt-get install -y ./tools/loopwright.deb
      - run: cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - run: loopwright -p build --check --verify --sarif=loopwright.sarif
      - if: always()
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: loopwright.sarif
