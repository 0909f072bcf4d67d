@description('Lock the site down, and let it through the database firewall.')
param hardened bool = true
param location string = resourceGroup().location

resource plan 'Microsoft.Web/serverfarms@2024-04-01' = {
  name: 'plan-wiki'
  location: location
  sku: { name: 'B1' }
}

resource site 'Microsoft.Web/sites@2024-04-01' = {
  name: 'app-wiki'
  location: location
  properties: { serverFarmId: plan.id }
}

resource settings 'Microsoft.Web/sites/config@2024-04-01' = if (hardened) {
  parent: site
  name: 'web'
  properties: { ftpsState: 'Disabled', minTlsVersion: '1.3' }
}

resource database 'Microsoft.DBforPostgreSQL/flexibleServers@2024-08-01' = {
  name: 'psql-wiki'
  location: location
  sku: { name: 'Standard_B1ms', tier: 'Burstable' }
  properties: {
    version: '16'
    storage: { storageSizeGB: 32 }
    authConfig: { activeDirectoryAuth: 'Enabled', passwordAuth: 'Disabled' }
  }
}

resource firewallRule 'Microsoft.DBforPostgreSQL/flexibleServers/firewallRules@2024-08-01' = if (hardened) {
  parent: database
  name: 'allow-wiki'
  properties: { startIpAddress: '203.0.113.10', endIpAddress: '203.0.113.10' }
}
