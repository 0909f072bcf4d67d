param location string = 'northeurope'
param withGateway bool = true

var tags = { team: 'data' }

resource events 'Microsoft.EventHub/namespaces@2024-01-01' = {
  name: 'evhns-ingest'
  location: location
  tags: tags
  sku: { name: 'Standard' }
}

resource gateway 'Microsoft.Network/natGateways@2024-05-01' = if (withGateway) {
  name: 'ng-ingest'
  location: location
  tags: tags
  sku: { name: 'Standard' }
}
