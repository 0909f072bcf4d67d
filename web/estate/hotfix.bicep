param location string = resourceGroup().location

resource assets 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'stshopassets'
  location: location
  tags: { team: 'shop' }
  kind: 'StorageV2'
  sku: { name: 'Standard_ZRS' }
  properties: { minimumTlsVersion: 'TLS1_2' }
}
