param location string = 'westeurope'

resource data 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'stshop'
  location: location
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
}

resource network 'Microsoft.Network/virtualNetworks@2023-09-01' = {
  name: 'vnet-shop'
  location: location
  tags: { team: 'red' }
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
    subnets: [
      { name: 'web', properties: { addressPrefix: '10.0.1.0/24' } }
      { name: 'db', properties: { addressPrefix: '10.0.2.0/24' } }
    ]
  }
}

resource address 'Microsoft.Network/publicIPAddresses@2023-05-01' = {
  name: 'ip-shop'
  location: location
}
