targetScope = 'subscription'

@description('One resource group and one peered network for each name.')
param spokes string[]

@description('Where the resources go.')
param location string = deployment().location

resource hubGroup 'Microsoft.Resources/resourceGroups@2024-03-01' = {
  name: 'rg-hub'
  location: location
}

resource spokeGroups 'Microsoft.Resources/resourceGroups@2024-03-01' = [
  for spoke in spokes: {
    name: 'rg-${spoke}'
    location: location
  }
]

module hub 'modules/network.bicep' = {
  name: 'hub'
  scope: hubGroup
  params: {
    name: 'hub'
    addressSpace: '10.0.0.0/16'
  }
}

module spokeNetworks 'modules/network.bicep' = [
  for (spoke, index) in spokes: {
    name: 'spoke-${spoke}'
    scope: spokeGroups[index]
    params: {
      name: spoke
      addressSpace: '10.${index + 1}.0.0/16'
      peerWith: hub.outputs.id
    }
  }
]

output hubId string = hub.outputs.id
