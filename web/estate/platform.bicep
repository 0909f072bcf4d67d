param location string = resourceGroup().location

resource rules 'Microsoft.Network/networkSecurityGroups@2024-05-01' = {
  name: 'nsg-servers'
  location: location
}

resource network 'Microsoft.Network/virtualNetworks@2024-05-01' = {
  name: 'vnet-hub'
  location: location
  tags: { team: 'platform' }
  properties: {
    addressSpace: { addressPrefixes: ['10.0.0.0/16'] }
    subnets: [
      {
        name: 'servers'
        properties: { addressPrefix: '10.0.0.0/24', networkSecurityGroup: { id: rules.id } }
      }
    ]
  }
}

resource keep 'Microsoft.Authorization/locks@2020-05-01' = {
  name: 'keep-the-hub'
  scope: network
  properties: { level: 'CanNotDelete' }
}

resource logs 'Microsoft.OperationalInsights/workspaces@2023-09-01' = {
  name: 'log-platform'
  location: location
  tags: { team: 'platform' }
  properties: { retentionInDays: 90 }
}

resource card 'Microsoft.Network/networkInterfaces@2024-05-01' = {
  name: 'nic-build'
  location: location
  properties: {
    ipConfigurations: [
      { name: 'primary', properties: { subnet: { id: '${network.id}/subnets/servers' } } }
    ]
  }
}

resource machine 'Microsoft.Compute/virtualMachines@2024-07-01' = {
  name: 'vm-build'
  location: location
  tags: { team: 'platform' }
  properties: {
    hardwareProfile: { vmSize: 'Standard_D2s_v5' }
    storageProfile: { osDisk: { createOption: 'FromImage' } }
    networkProfile: { networkInterfaces: [{ id: card.id }] }
  }
}
