// All that is left of reporting.bicep: its storage account has moved here.
param location string = resourceGroup().location

resource archive 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'streportarchive'
  location: location
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
}
