# yaml-language-server: $schema=.weir/schemas/weir.json
name: NAME
timezone: UTC    # for times that carry no offset

# For Azure. runbooks/first-deployment.md goes on from here.
# budget: {monthly: 200}
# environments:
#   dev:
#     subscription: 00000000-0000-0000-0000-000000000000
#     region: uksouth
#     storage: booksdev    # 3 to 24 small letters and digits, which nobody else in Azure has
#     recipients: ops@example.com
