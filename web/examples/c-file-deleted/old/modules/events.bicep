param reader string

resource topic 'Microsoft.EventGrid/topics@2022-06-15' = {
  name: 'evgt-reporting'
  location: resourceGroup().location
  tags: { reader: reader }
}

resource zone 'Microsoft.Network/privateDnsZones@2024-06-01' existing = {
  name: 'corp.internal'
}

resource record 'Microsoft.Network/privateDnsZones/A@2024-06-01' = {
  parent: zone
  name: 'reports'
  properties: {
    ttl: 300
    aRecords: [{ ipv4Address: '10.0.0.40' }]
  }
}
