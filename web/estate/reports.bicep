param location string = resourceGroup().location

var tags = { team: 'data' }

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: 'id-reports'
  location: location
  tags: tags
}

resource reports 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'streports'
  location: location
  tags: tags
  kind: 'StorageV2'
  sku: { name: 'Standard_GRS' }
}
