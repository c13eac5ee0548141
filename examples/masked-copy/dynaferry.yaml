targets:
  - name: acme-staging
    table: AccountsStaging
    operation: PUT
    where: tenant = 'acme'
    set:
      - login = hash(login)
      - email = fake_email(email)
      - phone = mask(phone, 2)
    remove: [address.street]
