# Publishes the site. In the repository's settings, under Pages, set the source to "GitHub Actions".
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

env:
  NOTEBOOK_BRANCH: site-notebook

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      pages: read
    outputs:
      notebook: ${{ steps.site.outputs.notebook }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v6
        with:
          node-version: "24"
          package-manager-cache: false
      - run: pip install .
      - id: pages
        uses: actions/configure-pages@v5
      - id: site
        env:
          ADDRESS: ${{ steps.pages.outputs.base_url }}
        run: |
          repository="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          reduction-lab export --site _site --live --repository "$repository" --address "$ADDRESS" \
            --colab "$repository/blob/$NOTEBOOK_BRANCH/starter.ipynb"
          echo "notebook=$(base64 -w0 _site/starter.ipynb)" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _site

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
        uses: actions/deploy-pages@v5

  # Colab opens a link to a notebook only on GitHub, so the starter notebook gets a branch of its own.
  notebook:
    needs: [build, deploy]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - env:
          NOTEBOOK: ${{ needs.build.outputs.notebook }}
        run: |
          if git fetch origin "$NOTEBOOK_BRANCH"; then git switch --detach FETCH_HEAD; else git switch --orphan new; fi
          base64 -d <<< "$NOTEBOOK" > starter.ipynb
          git add starter.ipynb
          git diff --cached --quiet || git -c user.name="Site workflow" -c user.email= commit -m "Update the starter notebook"
          git push origin "HEAD:refs/heads/$NOTEBOOK_BRANCH"
