# Publishes the static site on GitHub Pages. See docs/hosting.md.
name: Pages

on:
  workflow_dispatch:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    # A push publishes only where the repository's variable PUBLISH_SITE asks for it.
    if: github.event_name == 'workflow_dispatch' || vars.PUBLISH_SITE == 'true'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: pip install .
      - name: Restore earlier builds' assets, which visitors' cached pages refer to
        uses: actions/cache@v4
        with:
          path: _site/fitscope-assets
          key: site-assets-${{ github.run_id }}
          restore-keys: site-assets-
      - name: Build the site, with any lesson files in course/
        env:
          SITE_URL: ${{ vars.SITE_URL }}
        run: |
          shopt -s nullglob
          files=(course/*.json)
          fitscope site _site --url "$SITE_URL" ${files[0]:+--lessons} "${files[@]}"
      - uses: actions/upload-pages-artifact@v4

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
