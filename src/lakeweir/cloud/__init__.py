"""An environment that runs by itself in Azure: intake, the job, monitoring and deployment."""
