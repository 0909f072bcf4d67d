param name string
param addressSpace string
param location string = resourceGroup().location

@description('The id of a network to peer with, if any.')
param peerWith string = ''

resource nsg 'Microsoft.Network/networkSecurityGroups@2024-05-01' = {
  name: 'nsg-${name}'
  location: location
  properties: {}
}

resource vnet 'Microsoft.Network/virtualNetworks@2024-05-01' = {
  name: 'vnet-${name}'
  location: location
  properties: {
    addressSpace: { addressPrefixes: [addressSpace] }
    subnets: [
      {
        name: 'default'
        properties: {
          addressPrefix: cidrSubnet(addressSpace, 24, 0)
          networkSecurityGroup: { id: nsg.id }
        }
      }
    ]
  }
}

resource peering 'Microsoft.Network/virtualNetworks/virtualNetworkPeerings@2024-05-01' = if (!empty(peerWith)) {
  parent: vnet
  name: 'to-hub'
  properties: {
    remoteVirtualNetwork: { id: peerWith }
    allowVirtualNetworkAccess: true
  }
}

output id string = vnet.id
