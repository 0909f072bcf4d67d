param location string = 'westeurope'
param public bool = false

resource network 'Microsoft.Network/virtualNetworks@2023-09-01' = {
  name: 'vnet-shop'
  location: location
  tags: { team: 'blue' }
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
    subnets: [{ name: 'web', properties: { addressPrefix: '10.0.1.0/25' } }]
  }
}

resource address 'Microsoft.Network/publicIPAddresses@2023-05-01' = if (public) {
  name: 'ip-shop'
  location: location
}

resource shared 'Microsoft.KeyVault/vaults@2023-07-01' existing = {
  name: 'kv-shared'
}

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: 'id-shop'
  location: location
  tags: { vault: shared.properties.vaultUri }
}
