# Checks every change, and deploys main to dev and then to prod. See Lakeweir's docs/production/workflows.md.
# `weir upgrade` keeps this file current, and keeps your edits.
name: Lakeweir

on:
  pull_request:
  push:
    branches: [main]

env:
  # Yours: the public repository, as OWNER/NAME, and the commit of the Lakeweir that you use.
  LAKEWEIR_REPOSITORY: ""
  LAKEWEIR_COMMIT: ""

permissions: {}

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - name: Lakeweir is named
        run: |
          : "${LAKEWEIR_REPOSITORY:?Set it in .github/workflows/lakeweir.yml}"
          : "${LAKEWEIR_COMMIT:?Set it in .github/workflows/lakeweir.yml}"
      - &lakeweir
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ env.LAKEWEIR_REPOSITORY }}
          ref: ${{ env.LAKEWEIR_COMMIT }}
          path: lakeweir
          persist-credentials: false
      - &project
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          persist-credentials: false
      - &python
        uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
      - run: make -C lakeweir install
      - name: The rules, the catalog and the models are valid
        run: lakeweir/.venv/bin/weir check --project project
      - name: What is committed is what this Lakeweir writes
        run: |
          lakeweir/.venv/bin/weir upgrade --project project
          git -C project diff --exit-code --stat

  # Nothing deploys until the repository has the variable AZURE_TENANT_ID.
  reviewed:
    needs: check
    if: github.event_name == 'push' && vars.AZURE_TENANT_ID != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: read
    steps:
      - *lakeweir
      - run: make -C lakeweir reviewed
        env:
          GH_TOKEN: ${{ github.token }}

  dev:
    needs: reviewed
    environment: dev
    concurrency: deploy-dev
    env:
      WEIR_ENV: dev
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions: &sign-in
      contents: read
      id-token: write
    steps: &deploy
      - *lakeweir
      - *project
      - *python
      - uses: hashicorp/setup-terraform@dfe3c3f87815947d99a8997f908cb6525fc44e9e # v4.0.1
        with:
          terraform_version: "~1.15"
          terraform_wrapper: false
      - uses: databricks/setup-cli@6bb7075f85b326f8b9ce160933dfe9bcd63c8121 # v1.13.0
      - run: make -C lakeweir install
      - uses: azure/login@f5d393ae46f8fde4be8b75f32e3fc50e654ad0ca # v3.0.1
        with:
          client-id: ${{ vars.AZURE_CLIENT_ID }}
          tenant-id: ${{ vars.AZURE_TENANT_ID }}
          subscription-id: ${{ fromJSON(vars.WEIR_SETTINGS).subscription }}
      - run: make -C lakeweir deploy PROJECT=../project
        env:
          WEIR_SETTINGS: ${{ vars.WEIR_SETTINGS }}
          # Terraform asks GitHub for a fresh proof of identity whenever it needs one.
          ARM_USE_OIDC: "true"
          ARM_CLIENT_ID: ${{ vars.AZURE_CLIENT_ID }}
          ARM_TENANT_ID: ${{ vars.AZURE_TENANT_ID }}

  # It waits for the required reviewers of the GitHub environment.
  prod:
    needs: dev
    environment: prod
    concurrency: deploy-prod
    env:
      WEIR_ENV: prod
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    permissions: *sign-in
    steps: *deploy
