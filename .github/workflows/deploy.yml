# In a project of your own, change the two places marked "Yours". See Lakeweir's docs/production/workflows.md.
name: Deploy

# Yours: `on: {push: {branches: [main]}}`.
on: workflow_call

env:
  # Yours: the repository and the commit of the Lakeweir that you use.
  LAKEWEIR_REPOSITORY: ${{ github.repository }}
  LAKEWEIR_COMMIT: ${{ github.sha }}

permissions: {}

jobs:
  reviewed:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
      pull-requests: read
    steps:
      - &lakeweir
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ env.LAKEWEIR_REPOSITORY }}
          ref: ${{ env.LAKEWEIR_COMMIT }}
          path: lakeweir
          persist-credentials: false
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          path: project
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.11"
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
