param location string = resourceGroup().location
param size string = 'Standard_NC24ads_A100_v4'

resource network 'Microsoft.Network/virtualNetworks@2024-05-01' existing = {
  name: 'vnet-hub'
  scope: resourceGroup('rg-platform')
}

resource address 'Microsoft.Network/publicIPAddresses@2024-05-01' = {
  name: 'pip-trial'
  location: location
  sku: { name: 'Standard' }
  properties: { publicIPAllocationMethod: 'Static' }
}

resource card 'Microsoft.Network/networkInterfaces@2024-05-01' = {
  name: 'nic-trial'
  location: location
  properties: {
    ipConfigurations: [
      {
        name: 'primary'
        properties: {
          subnet: { id: '${network.id}/subnets/servers' }
          publicIPAddress: { id: address.id }
        }
      }
    ]
  }
}

resource machine 'Microsoft.Compute/virtualMachines@2024-07-01' = {
  name: 'vm-trial'
  location: location
  properties: {
    hardwareProfile: { vmSize: size }
    storageProfile: { osDisk: { createOption: 'FromImage' } }
    networkProfile: { networkInterfaces: [{ id: card.id }] }
  }
}
