param location string = resourceGroup().location

resource archive 'Microsoft.Storage/storageAccounts@2023-05-01' = {
  name: 'streportarchive'
  location: location
  kind: 'StorageV2'
  sku: { name: 'Standard_LRS' }
}

module identity 'modules/identity.bicep' = {
  name: 'identity'
  params: { name: 'id-reporting' }
}

// This module's parameter is known only once the one above has run, which hides it from what-if.
module events 'modules/events.bicep' = {
  name: 'events'
  params: { reader: identity.outputs.principalId }
}
